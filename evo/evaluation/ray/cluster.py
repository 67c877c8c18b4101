"""A cluster's nodes, by their ids, and their CPUs."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

import ray


def cpus_by_node() -> dict[str, int]:
    """The living nodes that have any, free or not."""
    counts = {each["NodeID"]: int(each["Resources"].get("CPU", 0)) for each in ray.nodes() if each["Alive"]}
    return {node: count for node, count in counts.items() if count}


def node_name(node: str) -> str:
    """How a sentence about the node begins."""
    address = next((each["NodeManagerAddress"] for each in ray.nodes() if each["NodeID"] == node), "unknown")
    return f"The node {node[:8]} ({address})"


def other_than(nodes: Collection[str]) -> dict[str, str]:
    """The label selector for any node but these."""
    return {"ray.io/node-id": f"!in({','.join(nodes)})"} if nodes else {}


@asynccontextmanager
async def reserved_cpu(avoid: Collection[str]) -> AsyncIterator[str | None]:
    """Waits for a free CPU, and holds it. Gives its node, or `None` if that has just died."""
    group = ray.util.placement_group([{"CPU": 1}], bundle_label_selector=[other_than(avoid)])
    try:
        await group.ready()
        yield ray.util.placement_group_table(group)["bundles_to_node_id"][0] or None
    finally:
        ray.util.remove_placement_group(group)
