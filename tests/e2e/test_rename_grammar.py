"""Renames a mangled name for each production of the Itanium C++ ABI. LLVM's demangler is the judge:
it must read the new name as the old one, with aliases where the identifiers were."""

import json
import re

from support.names import assembled, demangled, functions, renamed, symbols

# In these, @ stands for the identifier "falcon".
TYPES = """rVKP@ R@ O@ Cf Gf U3AS1@ u6__bf16 F@@E FY@vRE F@vOE A4_@ A_@ AplLi1ELi2E_@ M@@ Dh DF16_ DF16b
    DB7_ DU7_ Dp@ DoF@vE DOLb1EEF@vE Dw@EF@vE Dv4_@ DvLi4E_@ DtLi1EE Dk@ Ts@ Tu@ Te@ T_ St@ SaI@E
    N@@E N@I@E@E N@Ut_E N@Ut0_E N@Ul@E_E N@UlTy@E0_E N@UlTn@vE_E N@UlTtTyEvE_E N@UlTpTyvE_E
    N@UlTk@vE_E N@MUlvE_E NDtLi1EE@E NT_@E NSt@@E Z@vE@ Z@vE@_0 Z@vE@__12_ Z@vEd_@ Z@vEd0_@
    @B@ @IJ@@EE @IL@3EE @ILin3EE @IL_Z@vEE @IXLi1EEE W@@ W@WP@@""".split()
EXPRESSIONS = """tr ng@ pp_@ mm_@ pp@ pl@@ qu@@@ st@ sc@@ cl@@E il@E tl@@E cv@@ cv@_@@E nw_@E nw@_@pi@E
    flpl@ fRpl@@ so@@4E sr@E@ srNT_@E@ srT_@ srT_I@E@ sP@E tl@di@@E tl@dx@@E tl@dX@@@E rqT@E
    rqX@NR@E rqQ@E rQ@_X@E dt@dn@ dt@onpl dt@oncv@ dt@onli@ T_ fp_ fpT fL0p_ u8__uuidof@E
    gs@ sp@ tw@ @I@E""".split()
ENCODINGS = """@ L@v N@C1Ev N@D0Ev N@CI1@Ev NK@@Ev NR@@Ev N@plE@ N@cv@Ev li@y N@v23fooEv N@DC@@EE N@F@Ev
    Z@vEs @Ua9enable_ifIXLb1EEEv @IiEvvQ@ @ITk@iEvv TV@ TT@ TI@ TS@ TH@ TW@ GV@ GR@_ GR@0_ TA@
    TC@0_@ Th8_N@@Ev Tv0_n24_N@@Ev Tch8_h8_N@@Ev""".split()
NAMES = ["_Z" + encoding.replace("@", "6falcon") for encoding in (
    ENCODINGS + [f"@I@Ev{type}" for type in TYPES] + [f"@I@EDT{value}Ev" for value in EXPRESSIONS])]


def with_real_names(folder, texts):
    aliases = json.loads((folder / "map.json").read_text())["aliases"]
    return [re.sub("|".join(aliases), lambda alias: aliases[alias[0]], text) for text in texts]


def test_every_production(tmp_path):
    old = assembled(tmp_path, functions(*NAMES), linked=False)
    before, after = symbols(old), symbols(renamed(tmp_path, old))
    read_before, read_after = (demangled(names, "llvm-cxxfilt-22") for names in (before, after))
    assert sorted(before) == sorted(NAMES)
    assert [name for name in read_before if name.startswith("_Z")] == []
    assert [name for name in after if "falcon" in name] == []
    assert with_real_names(tmp_path, read_after) == read_before


def test_a_name_that_ends_anywhere_is_hidden(tmp_path):
    cuts = {name[:end] for name in NAMES for end in range(len(name)) if "falcon" in name[:end]}
    old = assembled(tmp_path, functions(*sorted(cuts)), linked=False)
    before, after = symbols(old), symbols(renamed(tmp_path, old))
    assert list(map(len, after)) == list(map(len, before)) and len(set(after)) == len(cuts)
    assert [name for name in after if "falcon" in name] == []
