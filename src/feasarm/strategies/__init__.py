"""Which arm to measure next: one rule a file."""

from feasarm.strategies.auto import Auto
from feasarm.strategies.md_apt import MDAPT
from feasarm.strategies.md_sar import MDSAR
from feasarm.strategies.md_ucbe import MDUCBE
from feasarm.strategies.oracle import Oracle
from feasarm.strategies.strategy import Setting, Strategy
from feasarm.strategies.uniform import Uniform

__all__ = ["MDAPT", "MDSAR", "MDUCBE", "Auto", "Oracle", "Setting", "Strategy", "Uniform"]
