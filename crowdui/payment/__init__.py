"""Bonuses: scoring, the ledger, lists and statements. A folder named `pay` would hide `crowdui.pay`."""
