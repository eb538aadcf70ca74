"""Lab 5's invented patients: some to treat by hand, and a ward of them to test strategies on."""

from pkcourse.ward.bedside import BED_7, HiddenPatient, admit
from pkcourse.ward.ending import review, scoreboard, show_truth
from pkcourse.ward.notebook import play, read_orders, show_chart, table
from pkcourse.ward.orders import Order, by_weight, cockcroft_gault, infusions, rounded
from pkcourse.ward.page import game
from pkcourse.ward.strategies import STRATEGIES, Protocol, cautious_trough, map_of, nomogram
from pkcourse.ward.trial import run_trial

__all__ = [
    "BED_7",
    "STRATEGIES",
    "HiddenPatient",
    "Order",
    "Protocol",
    "admit",
    "by_weight",
    "cautious_trough",
    "cockcroft_gault",
    "game",
    "infusions",
    "map_of",
    "nomogram",
    "play",
    "read_orders",
    "review",
    "rounded",
    "run_trial",
    "scoreboard",
    "show_chart",
    "show_truth",
    "table",
]
