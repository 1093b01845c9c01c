"""Ratings in files: those made elsewhere, and exports.

`outside` reads a file made elsewhere. `platforms` and `reshaping` bring its table into shape,
`columns` finds what each field holds, and one layout (`numbers`, `preferences`, `spans` or
`long_table`) adds the judgements to a `Rows`. `exports` writes each of these, and the `archive`.
"""
