"""Describe a test image to Microkit: meta.py LAYOUT.json OUTPUT.system.

The scheduler is the parent of every unit, which is the controller or a thread. Unit `n` is its
child `n + 1`. The controller's channel 0 leads to the scheduler, and its channel `n` to unit `n`.
`board/sel4/` expects these numbers.
"""

import json
import sys
from pathlib import Path
from typing import TypedDict

from sdfgen import SystemDescription

Domain = SystemDescription.ProtectionDomain

TICK_PRIORITY = 254
SCHEDULER_PRIORITY = 200
# Units take turns, so one priority serves them all.
UNIT_PRIORITY = 100
TICK_BUDGET_US = 5_000
# A budget that equals its period never runs out, and a long period is seldom replenished.
FULL_BUDGET_US = 1_000_000
PAGE = 0x1000
# sdfgen requires this, but is never asked to choose a physical address here.
PADDR_TOP = 0xA000_0000


class Mapping(TypedDict):
    domain: str
    writable: bool


class Area(TypedDict):
    name: str
    address: int
    size: int
    mappings: list[Mapping]


class Device(TypedDict):
    address: int
    physical: int


class Unit(TypedDict):
    name: str
    elf: str


class Layout(TypedDict):
    uart: Device
    domains: list[Unit]
    areas: list[Area]
    tick_channel: int
    tick_period_us: int


def domain(name: str, elf: str, priority: int, budget: int, period: int) -> Domain:
    return Domain(name, elf, priority=priority, budget=budget, period=period)


def describe(layout: Layout) -> str:
    system = SystemDescription(SystemDescription.Arch.AARCH64, PADDR_TOP)
    full_budget = (FULL_BUDGET_US, FULL_BUDGET_US)
    scheduler = domain("scheduler", "scheduler.elf", SCHEDULER_PRIORITY, *full_budget)
    tick = domain("tick", "tick.elf", TICK_PRIORITY, TICK_BUDGET_US, layout["tick_period_us"])
    domains = {"scheduler": scheduler}
    system.add_pd(scheduler)
    system.add_pd(tick)
    system.add_channel(
        SystemDescription.Channel(scheduler, tick, a_id=layout["tick_channel"], b_id=0)
    )

    for number, entry in enumerate(layout["domains"]):
        name = entry["name"]
        unit = domains[name] = domain(name, entry["elf"], UNIT_PRIORITY, *full_budget)
        scheduler.add_child_pd(unit, child_id=number + 1)
        peer = domains["controller"] if number > 0 else scheduler
        system.add_channel(SystemDescription.Channel(peer, unit, a_id=number, b_id=0))

    for area in layout["areas"]:
        region = SystemDescription.MemoryRegion(system, area["name"], area["size"])
        system.add_mr(region)
        for mapping in area["mappings"]:
            permissions = "rw" if mapping["writable"] else "r"
            domains[mapping["domain"]].add_map(
                SystemDescription.Map(region, area["address"], permissions)
            )

    uart = SystemDescription.MemoryRegion(system, "uart", PAGE, paddr=layout["uart"]["physical"])
    system.add_mr(uart)
    for name in ("controller", "scheduler"):
        domains[name].add_map(
            SystemDescription.Map(uart, layout["uart"]["address"], "rw", cached=False)
        )
    return system.render()


def main() -> None:
    layout, output = map(Path, sys.argv[1:])
    output.write_text(describe(json.loads(layout.read_bytes())), encoding="utf-8")


if __name__ == "__main__":
    main()
