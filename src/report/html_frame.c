/* What every page has: its style, its script, and the rule that it loads nothing. */
#include "base/crypto.h"
#include "base/version.h"
#include "report/formats.h"
#include "report/html_out.h"

#include <openssl/evp.h>

static const char style[] =
	":root { color-scheme: light; font: 15px/1.45 system-ui, sans-serif; color: #1c2430 }\n"
	"body { max-width: 62rem; margin: 0 auto; padding: 1.2rem 1.5rem;\n"
	"  display: flex; flex-direction: column }\n"
	"h1 { font-size: 1.45rem; line-height: 1.25; margin: 0 0 .3rem }\n"
	"h2 { font-size: 1.15rem; margin: 1.3rem 0 .4rem; border-bottom: 1px solid #d5dae1 }\n"
	"h3 { font-size: 1rem; margin: .9rem 0 .2rem }\n"
	"h1, h2, h3 { break-after: avoid }\n"
	"p, ul { margin: .25rem 0 } ul { padding-left: 1.3rem }\n"
	"article > ul li::first-letter { text-transform: uppercase }\n"
	"h1, p, li, td, pre { overflow-wrap: anywhere }\n"
	"code, pre { font: .87rem/1.45 ui-monospace, 'DejaVu Sans Mono', Consolas, monospace }\n"
	"pre { margin: 0; white-space: pre-wrap; text-indent: 6em hanging each-line }\n"
	"details pre { content-visibility: auto; contain-intrinsic-size: auto 600rem }\n"
	"summary { cursor: pointer; color: #1d5fa8 }\n"
	"table { border-collapse: collapse; width: 100% }\n"
	"th, td { text-align: left; vertical-align: top; padding: .25rem 1rem .25rem 0 }\n"
	"tr { break-inside: avoid } tbody tr + tr { border-top: 1px solid #e9ecf0 }\n"
	"th[scope=row] { width: 13rem }\n"
	"thead th, .aside, footer { color: #566070; font-size: .9rem; font-weight: normal }\n"
	".number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }\n"
	".kind { white-space: nowrap }\n"
	"header { padding: .8rem 1.1rem; border-left: .45rem solid; border-radius: .25rem }\n"
	"header.clean { border-color: #1a7f4b; background: #eaf6ef }\n"
	"header.passes { border-color: #1d5fa8; background: #ebf2fb }\n"
	"header.unchecked, header.unfinished { border-color: #b26a00; background: #fdf4e1 }\n"
	"header.findings, header.error { border-color: #b3261e; background: #fceceb }\n"
	".yes { color: #b3261e } .no { color: #1a7f4b }\n"
	".policy ul { margin: 0; padding: 0 } .policy li { display: inline }\n"
	".policy li:not(:last-child)::after { content: ';' }\n"
	".chart { break-inside: avoid } .chart td { padding-block: .1rem }\n"
	"input[type=search] { font: inherit; width: min(24rem, 100%); padding: .2rem .5rem }\n"
	".hits { max-height: 16rem; overflow: auto }\n"
	".overall { order: -1 } article + article, .overall, footer { margin: 1.5rem 0 }\n"
	"@media print { :root { font-size: 10pt } body { padding: 0 } .live { display: none }\n"
	"  details pre { content-visibility: visible } article + article { break-before: page } "
	"}\n";

/* The script sets only textContent, so no text can become markup. The page is whole without it. */
static const char script[] =
	"'use strict';\n"
	"const HITS_SHOWN = 100;\n"
	"function search(article, word) {\n"
	"  const counts = [], shown = [];\n"
	"  for (const section of article.querySelectorAll('.inventory')) {\n"
	"    section.lines ||= [...section.querySelectorAll('pre.rows')]\n"
	"      .flatMap(rows => rows.textContent.split('\\n'));\n"
	"    section.folded ||= section.lines.map(line => line.toLowerCase());\n"
	"    const hits = section.lines.filter((line, i) => section.folded[i].includes(word));\n"
	"    if (hits.length) counts.push(`${section.dataset.name}: ${hits.length}`);\n"
	"    shown.push(...hits.slice(0, HITS_SHOWN));\n"
	"  }\n"
	"  return [counts.length ? `Found in ${counts.join(', ')}` : 'Not in the lists below.',\n"
	"          shown.join('\\n')];\n"
	"}\n"
	"async function identify(file, digests) {\n"
	"  try {\n"
	"    const bytes = await crypto.subtle.digest('SHA-256', await file.arrayBuffer());\n"
	"    const hex = [...new Uint8Array(bytes)].map(b => b.toString(16).padStart(2, '0'));\n"
	"    if (hex.join('') === digests.sent) return 'Yes, this page describes that file.';\n"
	"    if (hex.join('') === digests.original) return 'No: that is the original, "
	"unscrubbed.';\n"
	"    return 'No: that is another file.';\n"
	"  } catch {\n"
	"    return 'This browser cannot hash that file. Use sha256sum or Get-FileHash.';\n"
	"  }\n"
	"}\n"
	"for (const live of document.querySelectorAll('.live')) {\n"
	"  const input = live.querySelector('input'), output = live.querySelector('output');\n"
	"  live.hidden = false;\n"
	"  input.addEventListener('input', async () => {\n"
	"    if (input.type === 'file') {\n"
	"      output.textContent = '';\n"
	"      if (input.files[0]) output.textContent = await identify(input.files[0], "
	"input.dataset);\n"
	"      return;\n"
	"    }\n"
	"    const word = input.value.trim().toLowerCase();\n"
	"    [output.textContent, live.querySelector('.hits').textContent] =\n"
	"      word ? search(live.closest('article'), word) : ['', ''];\n"
	"  });\n"
	"}\n";

void html_begin(struct report *report)
{
	uint8_t digest[SHA256_SIZE] = { 0 }, base64[2 * SHA256_SIZE];
	struct sha256 hash = { 0 };
	struct error err;

	report->broken |= !(sha256_start(&hash, &err) && sha256_add(&hash, span_of(script), &err) &&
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
		(const char *)base64, report->command, style);
}

void html_foot(struct report *report)
{
	html_put(report, "<footer>Written by <code>hrrscrub %s</code>, version %s. %s</footer>\n",
		 report->command, HRRSCRUB_VERSION,
		 report->policy->shows_values
			 ? "This page shows what was removed, so do not send it with the file."
			 : "This page hides the values found, and the names of kernels.");
	fprintf(report->out, "<script>%s</script>\n</body>\n</html>\n", script);
}
