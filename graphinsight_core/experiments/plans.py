"""Which plan a method follows for a question, if any."""

from graphinsight_core.experiments.agent import PLANS, Plan
from graphinsight_core.experiments.calibrated_plans import PIECE_PLANS, STEP_PLANS
from graphinsight_core.method.methods import Method
from graphinsight_core.tasks.query import Query


def plan_under(method: Method, query: Query) -> Plan | None:
    tables = ((method.agent, PLANS), (method.steps, STEP_PLANS), (method.pieces, PIECE_PLANS))
    key = query.task.key if query.task else ""
    return next((plans[key] for is_on, plans in tables if is_on and key in plans), None)
