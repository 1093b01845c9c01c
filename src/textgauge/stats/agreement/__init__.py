"""Agreement between raters: Krippendorff's alpha, Cohen's and Fleiss' kappa, and the ICC."""

from textgauge.stats.agreement.alpha import LEVELS, Level, krippendorff_alpha
from textgauge.stats.agreement.intraclass import ICC_FORMS, IccForm, icc
from textgauge.stats.agreement.kappa import Weights, cohen_kappa, fleiss_kappa
from textgauge.stats.agreement.records import Agreement, Ratings

__all__ = [
    "ICC_FORMS",
    "LEVELS",
    "Agreement",
    "IccForm",
    "Level",
    "Ratings",
    "Weights",
    "cohen_kappa",
    "fleiss_kappa",
    "icc",
    "krippendorff_alpha",
]
