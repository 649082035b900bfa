"""Which plan a method follows for a question, if any."""

from graphinsight_core.method.methods import Method
from graphinsight_core.tasks.query import Query
from graphinsight_core.tasks.task import Plan


def plan_under(method: Method, query: Query) -> Plan | None:
    is_on = {"composite": method.agent, "micro": method.steps, "macro": method.pieces}
    return query.task.plan if query.task and is_on[query.task.level] else None
