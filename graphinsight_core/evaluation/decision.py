"""From a run's diagnoses to a decision: what each change fixed, what it broke, and its cost."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

from graphinsight_core.evaluation.diagnosis import (
    EXPERIMENTS,
    VERDICTS,
    Diagnosis,
    Experiment,
    logged_models,
    stored_diagnosis,
)
from graphinsight_core.graphs.summary import counted
from graphinsight_core.models.protocol import short_name
from graphinsight_core.store.remarks import diagnoses
from graphinsight_core.store.runs import Run
from graphinsight_core.store.table import trial_table

if TYPE_CHECKING:
    from pandas import DataFrame

# What to do if a change helps. The cheapest come first, and the first that helps is advised.
_ADVICE: dict[Experiment, str] = {
    "head": "Position is to blame. Rank the facts, and put the likeliest first",
    "tail": "Position is to blame. Rank the facts, and put the likeliest last",
    "retrieved": "Repeat the likeliest facts just before the question",
    "alone": "Send fewer facts",
}
_PROMISING = 0.05
_SIGNIFICANT = _PROMISING / len(_ADVICE)  # each change is a chance of a false finding
_FEWEST_ANSWERS = 8  # fewer cannot reach that level


def diagnoses_of(run: Run) -> dict[int, Diagnosis]:
    read = ((case, stored_diagnosis(data)) for case, data in diagnoses(run).items())
    return {case: diagnosis for case, diagnosis in read if diagnosis}


def verdict_tally(found: Collection[Diagnosis]) -> dict[str, int]:
    counts = Counter(diagnosis.verdict for diagnosis in found)
    return {label: counts[verdict] for verdict, (label, _) in VERDICTS.items()}


@dataclass(frozen=True)
class Effect:
    """What a change did to the answers that the experimenting model gives unchanged."""

    fixed: int
    wrong: int
    broke: int
    right: int
    tokens: float | None  # of a question's prompts, on average

    def gain(self, share_wrong: float) -> float:
        """The change in exact match, in a run with this share of wrong answers."""
        fixed, broke = self.fixed / (self.wrong or 1), self.broke / (self.right or 1)
        return share_wrong * fixed - (1 - share_wrong) * broke


def effect_of(experiment: Experiment, found: Collection[Diagnosis]) -> Effect:
    pairs = [(each.outcome("unchanged"), each.outcome(experiment)) for each in found]
    flips = Counter((before.exact, after.exact) for before, after in pairs if before and after)
    tokens = [after.tokens for _, after in pairs if after and after.tokens]
    fixed, broke = flips[False, True], flips[True, False]
    wrong, right = fixed + flips[False, False], broke + flips[True, True]
    return Effect(fixed, wrong, broke, right, fmean(tokens) if tokens else None)


def effects_table(found: Collection[Diagnosis]) -> "DataFrame":
    import pandas as pd

    effects = {label: effect_of(key, found) for key, label in EXPERIMENTS.items()}
    return pd.DataFrame(
        {
            "Change": label,
            "Wrong answers fixed": f"{each.fixed} of {each.wrong}",
            "Right answers broken": f"{each.broke} of {each.right}",
            "Prompt tokens": f"{each.tokens:,.0f}" if each.tokens else "",
        }
        for label, each in effects.items()
        if each.wrong or each.right
    )


def _p_against_the_control(experiment: Experiment, found: Collection[Diagnosis]) -> float:
    """Small if it fixes more wrong answers than moving facts that do not matter."""
    from graphinsight_core.analysis.statistics import wilcoxon_p

    gaps = []
    for each in found:
        before, after, control = map(each.outcome, ("unchanged", experiment, "control"))
        if before and after and not before.exact:
            gaps.append(float(bool(after.exact)) - bool(control and control.exact))
    return wilcoxon_p(gaps) if sum(gaps) > 0 else 1.0


def decision(found: Collection[Diagnosis], run: Run | None = None) -> list[str]:
    """Advice, in sentences. `found` are a sample of the run's answers; with no run, all."""
    wrong = [each for each in found if each.verdict]
    if not wrong:
        return ["No wrong answer has been examined."]
    # Fewer right answers are examined than wrong ones, so only the run tells which are commoner.
    share_wrong = 1 - trial_table(run)["exact"].mean() if run else len(wrong) / len(found)
    said = [_advice(found, share_wrong)]
    verdicts = Counter(each.verdict for each in wrong)
    if lacking := verdicts["not_in_prompt"]:
        said.append(
            f"{lacking:,} of the {len(wrong):,} wrong answers had no evidence in their prompts. "
            "No change of order can fix those: improve the retriever."
        )
    if untested := sum(
        each.verdict == "unexplained" and not each.outcome("alone") for each in wrong
    ):
        said.append(
            f"{counted(untested, 'wrong answer')} cannot be diagnosed, since no facts or no "
            "evidence could be picked out in their prompts."
        )
    asked = dict.fromkeys(short_name(each.model.name) for each in found)
    logged_by = logged_models(run) if run else []
    if others := [name for name in logged_by if short_name(name) not in asked]:
        said.append(
            f"The experiments were run on {' and '.join(asked)}, which is not the model that wrote "
            f"the log ({', '.join(others)}). They show what helps that model on your prompts, and "
            "may not hold for yours."
        )
    return said


def _advice(found: Collection[Diagnosis], share_wrong: float) -> str:
    effects = {key: effect_of(key, found) for key in EXPERIMENTS}
    gains = {key: effect.gain(share_wrong) for key, effect in effects.items()}
    first: Experiment = "tail" if gains["tail"] > gains["head"] else "head"
    p = {key: _p_against_the_control(key, found) for key in (first, *_ADVICE) if gains[key] > 0}
    if (best := next((key for key in p if p[key] < _SIGNIFICANT), None)) is None:
        for key in p:
            if p[key] < _PROMISING:
                return (
                    f"No decision yet: “{EXPERIMENTS[key]}” fixed {effects[key].fixed} of "
                    f"{effects[key].wrong} wrong answers, which may still be luck. Examine more."
                )
        if (tried := effects["alone"].wrong) < _FEWEST_ANSWERS:
            return (
                f"No decision yet: it takes experiments on {_FEWEST_ANSWERS} wrong answers, and "
                f"they have been run on {tried}."
            )
        return (
            "Decision: leave the order as it is. No change both gains more answers than it loses "
            "and clearly beats moving facts that do not matter. Try another model or other wording."
        )
    effect, control, usual = effects[best], effects["control"], effects["unchanged"].tokens
    share = effect.tokens / usual if effect.tokens and usual else 1.0
    cost = "no more tokens" if best in ("head", "tail") else f"{share:.0%} of today's prompt tokens"
    return (
        f"Decision: {_ADVICE[best]}. “{EXPERIMENTS[best]}” fixed {effect.fixed} of {effect.wrong} "
        f"wrong answers and broke {effect.broke} of {effect.right} right ones, for {cost}. Moving "
        f"other facts fixed {control.fixed}. The experiments know where the evidence is, so that "
        "is the most that this change can gain."
    )
