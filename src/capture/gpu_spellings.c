/* Lists the ways in which text and records can spell a GPU's identifiers, to search for them. */
#include "base/text.h"
#include "capture/manifest.h"
#include "findings/kind.h"

#include <stdio.h>

#define UUID_SIZE 16
/* Shorter values, and ones that are mostly zeros, turn up in ordinary numbers. */
#define SHORTEST_ID 8
#define FEWEST_SET_BYTES 4

static bool add_text(struct needles *needles, const char *text, enum needle_form form,
		     struct error *err)
{
	return needles_add(needles, span_of(text), form, KIND_HARDWARE_ID, err);
}

static bool add_serial(struct needles *needles, struct span text, struct error *err)
{
	char digits[2 * UUID_SIZE + 1] = "", dashed[2 * UUID_SIZE + 5];
	uint8_t bytes[UUID_SIZE];
	size_t len = 0, set = 0;

	if (span_starts(text, "GPU-"))
		text = span_from(text, 4);
	for (size_t i = 0; i < text.len && len < 2 * UUID_SIZE; i++)
		if (text.data[i] != '-')
			digits[len++] = (char)text.data[i];

	struct span binary = { bytes, len / 2 };
	if (binary.len < SHORTEST_ID || !hex_decode(span_of(digits), bytes) || span_is_zero(binary))
		return true;

	bool is_text = true;
	for (size_t i = 0; i < binary.len; i++) {
		set += bytes[i] != 0;
		is_text &= hex_value(bytes[i]) >= 0;
	}
	snprintf(dashed, sizeof dashed, "%.8s-%.4s-%.4s-%.4s-%.12s", digits, digits + 8,
		 digits + 12, digits + 16, digits + 20);
	/* AMD's UUIDs are hex digits themselves, so their binary form is text too. */
	return add_text(needles, digits, NEEDLE_TEXT, err) &&
	       (binary.len < UUID_SIZE || add_text(needles, dashed, NEEDLE_TEXT, err)) &&
	       (set < FEWEST_SET_BYTES ||
		needles_add(needles, binary, is_text ? NEEDLE_TEXT : NEEDLE_BINARY,
			    KIND_HARDWARE_ID, err));
}

static bool add_pci(struct needles *needles, struct span text, struct error *err)
{
	struct cursor c = { .rest = text };
	uint64_t part[3];
	char spelled[3][64];
	uint8_t binary[4 * 4];

	for (size_t i = 0; i < COUNT_OF(part); i++) {
		if (!parse_decimal(cursor_take(&c, span_find_byte(c.rest, ':')), &part[i]))
			return needles_add(needles, text, NEEDLE_NUMBER, KIND_HARDWARE_ID, err);
		cursor_take(&c, 1);
	}

	unsigned domain = (unsigned)part[0], bus = (unsigned)part[1], device = (unsigned)part[2];
	snprintf(spelled[0], sizeof spelled[0], "%u:%u:%u", domain, bus, device);
	snprintf(spelled[1], sizeof spelled[1], "%04x:%02x:%02x", domain, bus, device);
	snprintf(spelled[2], sizeof spelled[2], "%02x:%02x.0", bus, device);
	for (size_t i = 0; i < COUNT_OF(spelled); i++)
		if (!add_text(needles, spelled[i], NEEDLE_NUMBER, err))
			return false;

	/* The two revisions of hipDeviceProp_t order the three numbers differently. With a zero
	 * among them they are indistinguishable from any other small integer. */
	for (size_t i = 0; i < 4; i++)
		put_le(binary + 4 * i, 4, part[i % 3]);
	for (size_t i = 0; domain && bus && device && i < 2; i++)
		if (!needles_add(needles, (struct span){ binary + 4 * i, 12 }, NEEDLE_BINARY,
				 KIND_HARDWARE_ID, err))
			return false;
	return true;
}

bool manifest_identifiers(const struct manifest *manifest, struct needles *needles,
			  struct error *err)
{
	vec_each(token, &manifest->tokens) {
		if (!token_names_hardware(token) || (token->cut && token->meaning == MEANING_PCI))
			continue;
		if (!(token->meaning == MEANING_PCI ? add_pci : add_serial)(needles, token->text,
									    err))
			return false;
	}
	return true;
}
