"""The words that Stanford's tokeniser treats specially, found by running it on candidates."""

from typing import Final


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


#: Split after their third letter.
FUSED: Final = _words("cannot gimme gonna gotta lemme wanna")

#: Abbreviations that stand before a name.
TITLES: Final = _words(
    """a.k.a adj adm adv alex assoc asst atty attys ave brig capt cf cie cmdr col comdr cpl dept det
    dr drs elec ens ft gen gov govs hon insp invt jos lieut lt maj messrs mfg mlle mme mr mrs ms
    msgr mt mtg natl pfc ph pres prof profs pvt rep reps rev sen sens sfc sgt spc st ste supt supts
    treas vs wm"""
)

#: Abbreviations that may end a sentence.
ENDINGS: Final = _words(
    """al ala apr ariz assn aug bancorp bhd bldg blvd bros calif co colo conn corp cos ct dak dec
    ed.d esq est etc ext feb fla fri ga inc ind intl jan jr jul jun kan kans ky ltd mar md mich minn
    mo mon mont neb nev nov oct okla penn ph.d plc ppte ppty pte ptes pty ptys rd rt sep sept seq sq
    sr sys tel tenn thu thurs tue tues univ va vt wed wis wisc wyo"""
)

#: The same, but only with a capital: without one they are ordinary words.
CAPITAL_ENDINGS: Final = _words("ark az del ill la mass miss ore pa tex wash")

#: Abbreviations only if a number follows.
BEFORE_NUMBERS: Final = _words("art ca fig figs no nos op pp prop")

ABBREVIATIONS: Final = frozenset(TITLES + ENDINGS + CAPITAL_ENDINGS + BEFORE_NUMBERS)

#: With a capital, these show that the full stop after a single letter ended a sentence.
SENTENCE_STARTS: Final = _words(
    """a about according additionally after an as at but earlier he her here however if in it last
    many more mr. ms. now once one other our she since so some such that the their then there these
    they this we what when while yet you"""
)

#: Single tokens, although no general rule keeps their apostrophes.
WITH_APOSTROPHES: Final = _words("c'mon cont'd cont'd. e'er ev'ry li'l nat'l nor'easter s'mores")

FILE_EXTENSIONS: Final = _words(
    """bat bmp c cgi class cpp dll doc docx exe gif gz h htm html jar java jpeg jpg mov mp3 pdf php
    pl png ppt ps py sql tar txt wav x xml zip"""
)
