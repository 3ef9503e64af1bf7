#include "code/array_users.h"

static int by_array(const void *a, const void *b)
{
	return order_of(((const struct array_user *)a)->array,
			((const struct array_user *)b)->array);
}

bool array_users_of(struct module_array array, struct users_of_array *users_ret, struct error *err)
{
	struct array_users *users = array.users;

	if (!users->is_found) {
		if (!users->find(users, err))
			return false;
		vec_sort(&users->list, by_array);
		users->is_found = true;
	}

	size_t first = vec_first_from(&users->list, &(struct array_user){ .array = array.array },
				      by_array);
	size_t end = vec_first_from(&users->list, &(struct array_user){ .array = array.array + 1 },
				    by_array);
	*users_ret = (struct users_of_array){ .at = first < end ? users->list.at + first : NULL,
					      .len = end - first };
	return true;
}
