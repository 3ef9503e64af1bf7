"""The ids of versions 3 and 4, for the calls that tests write. Elsewhere, tests name a call by the id
that it has from version 5 on."""

# That id: (the id in the last table of version 4, the size before version 6)
OLD_CALLS = {
    11: (20, 52), 12: (21, 52), 41: (50, 52), 66: (76, 36), 72: (82, 212), 73: (83, 268), 74: (84, 276), 76: (86, 44),
    77: (87, 48), 78: (88, 44), 79: (89, 60), 81: (91, 52), 82: (92, 44), 86: (96, 56), 90: (100, 44), 102: (112, 44),
    105: (115, 48), 109: (119, 36), 111: (121, 52), 112: (122, 52), 124: (134, 76), 129: (139, 104), 130: (140, 104),
    147: (157, 60), 150: (160, 88), 151: (161, 88), 165: (175, 52), 166: (176, 52), 172: (182, 80), 173: (183, 80),
    193: (203, 56), 197: (207, 56), 198: (208, 72), 205: (216, 52), 206: (217, 52), 207: (218, 56), 210: (221, 90),
    211: (222, 88), 214: (225, 90), 215: (226, 52), 219: (230, 60), 220: (231, 68), 221: (232, 52), 222: (233, 56),
    226: (237, 76), 228: (240, 52), 259: (277, 80), 260: (278, 120), 261: (279, 128), 266: (284, 236),
    267: (285, 244), 268: (286, 88), 272: (290, 76), 273: (291, 84), 278: (296, 76), 279: (297, 84), 280: (298, 44),
    281: (299, 52), 287: (305, 88), 288: (306, 56), 306: (325, 88), 308: (327, 90), 309: (328, 72), 310: (329, 72),
    311: (330, 92), 316: (340, 44), 327: (354, 40), 333: (360, 48), 336: (364, 52), 338: (366, 52), 344: (373, 52),
    346: (375, 44), 348: (377, 56), 388: (455, 90), 395: (422, 236), 403: (430, 244), 418: (445, 88), 419: (446, 92),
    420: (447, 52), 421: (448, 48), 422: (449, 52), 443: (473, 80), 468: (331, 96), 474: (498, 60), 475: (499, 68),
    486: (509, 52),
    63: (73, 52), 92: (102, 52), 159: (169, 76), 160: (170, 60), 195: (205, 56), 224: (235, 68), 225: (236, 52),
    230: (242, 68), 238: (250, 76), 240: (252, 140), 255: (273, 44), 257: (275, 80), 258: (276, 52), 270: (288, 76),
    293: (311, 64), 334: (362, 44), 337: (365, 44), 381: (411, 44), 485: (507, 124)}
# The ids of the last table that each one lacks, by the id that it gives to a launch.
OLD_TABLES = {325: (56, 213), 327: (), 326: (213,), 321: (56, 213, 266, 267, 268, 269)}
OLD_FAT_ID = 2
# (version, table) of what released ROCm writes, of the other old tables, and of a later version.
FORMS = [(3, 321), *((4, table) for table in OLD_TABLES), (5, None), (12, None)]


def old_ids(table):
    return {call: old - sum(lacked < old for lacked in OLD_TABLES[table]) for call, (old, _) in OLD_CALLS.items()}


def calls_by_id(version, records):
    """The call of each id in a log of the old numbering, else None. A replayer has its table built
    in; this takes the one under which the most records have their call's size."""
    sizes = {(int.from_bytes(record[:2], "little"), len(record)) for record in records}
    if version >= 5 and (OLD_FAT_ID, 64) not in sizes:
        return None

    def fit(calls):
        return sum(size >= 90 if calls[id] == 308 else size == OLD_CALLS[calls[id]][1] for id, size in sizes if id in calls)
    return max(({old: call for call, old in old_ids(table).items()} for table in OLD_TABLES), key=fit)
