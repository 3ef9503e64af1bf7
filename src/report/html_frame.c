/* What every page has: a head with the rule that it loads nothing, a foot, and what paper needs. */
#include "base/crypto.h"
#include "base/version.h"
#include "report/formats.h"
#include "report/html_out.h"

#include <openssl/evp.h>

void html_begin(struct report *report)
{
	uint8_t digest[SHA256_SIZE] = { 0 }, base64[2 * SHA256_SIZE];
	struct sha256 hash = { 0 };
	struct error err;

	report->broken |=
		!(sha256_start(&hash, &err) && sha256_add(&hash, span_of(html_script), &err) &&
		  sha256_finish(&hash, digest, &err));
	sha256_free(&hash);
	EVP_EncodeBlock(base64, digest, SHA256_SIZE);
	fprintf(report->out,
		"<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		"base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; "
		"script-src 'sha256-%s'\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		"<title>hrrscrub %s: what is inside</title>\n"
		"<style>\n%s</style>\n</head>\n<body>\n",
		(const char *)base64, report->command, html_style);
	if (report->policy->shows_values)
		html_put(report,
			 "<p class=\"secret\"><strong>This page holds secrets:</strong> what was "
			 "removed, real names, and data. Do not send it with the file.</p>\n");
}

void html_running_head(const struct report *report, const char *name,
		       const struct content_digest *digest)
{
	html_put(report, "<div class=\"running\"><p>%s%s%s; inspected on %s</p></div>\n",
		 escaped(name).text, digest && digest->known ? ", SHA-256 " : "",
		 digest && digest->known ? digest->sha256 : "", label_today().text);
}

void html_approval(const struct report *report)
{
	html_put(report, "<section class=\"approval\">\n<h2>Approval</h2>\n<table>\n"
			 "<tr><th scope=\"row\">Name</th><td></td></tr>\n"
			 "<tr><th scope=\"row\">Decision</th><td></td></tr>\n"
			 "<tr><th scope=\"row\">Date and "
			 "signature</th><td></td></tr>\n</table>\n</section>\n");
}

void html_foot(struct report *report)
{
	html_put(report,
		 "<footer>Written on %s by <code>hrrscrub %s</code>, version %s.%s</footer>\n",
		 label_today().text, report->command, HRRSCRUB_VERSION,
		 report->policy->shows_values
			 ? ""
			 : " This page hides the values found, the names of kernels, and folders.");
	fprintf(report->out, "<script>%s</script>\n</body>\n</html>\n", html_script);
}
