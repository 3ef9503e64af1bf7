#include "policy/rules.h"

enum action rules_decide(const struct rules *rules, enum kind kind, enum remedy remedy)
{
	if (remedy == REMEDY_FATAL)
		return ACTION_FAILS;
	if (rules->keep & kinds_that_accept(kind))
		return ACTION_KEPT;
	if (remedy == REMEDY_SAFE ||
	    (remedy == REMEDY_ON_REQUEST && rules->remove & KIND_BIT(kind)))
		return kind_table[kind].removal;
	return rules->accept & kinds_that_accept(kind) ? ACTION_ACCEPTED
						       : kind_table[kind].otherwise;
}
