#include "findings/finding_copy.h"

bool findings_add_copy(struct findings *found, struct finding finding, size_t located,
		       struct error *err)
{
	if (findings_fold(found, &finding, located))
		return true;
	return findings_keep_text(found, &finding.section, err) &&
	       findings_keep_text(found, &finding.why, err) &&
	       findings_keep_text(found, &finding.value, err) &&
	       findings_keep_text(found, &finding.within, err) &&
	       findings_keep_text(found, &finding.symbol, err) &&
	       vec_push(&found->list, err, finding);
}

bool findings_absorb(struct findings *found, struct findings *from, size_t located,
		     struct error *err)
{
	bool ok = true;

	vec_each(finding, &from->list)
		ok = ok && findings_add_copy(found, *finding, located, err);
	ok = ok && table_insert_all(&found->folders, &from->folders, err);
	findings_free(from);
	return ok;
}
