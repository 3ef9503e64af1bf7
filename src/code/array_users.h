/* Which functions of a module in bitcode or SPIR-V take the address of each constant array. The
 * name of its variable does not tell: an optimizer merges "relu" into __func__.relu. In doubt a
 * function counts as a user. */
#ifndef CODE_ARRAY_USERS_H
#define CODE_ARRAY_USERS_H

#include "base/memory.h"

struct array_user {
	size_t array;         /* in bitcode, the place of its record; in SPIR-V, its id */
	struct span function; /* empty if other data points to the array */
};

struct array_users;

/* Appends to users->list, in any order. */
typedef bool user_finder(struct array_users *users, struct error *err);
user_finder bitcode_find_users, spirv_find_users;

/* Set `find` and `module`, and zero the rest. The list is made on first use, and needs freeing. */
struct array_users {
	user_finder *find;
	const void *module; /* a struct bitcode or a struct spirv */
	bool is_found;
	VEC(struct array_user) list;
};

struct users_of_array {
	const struct array_user *at;
	size_t len;
};

/* One array of a module. */
struct module_array {
	struct array_users *users;
	size_t array;
};

bool array_users_of(struct module_array array, struct users_of_array *users_ret, struct error *err);

#endif
