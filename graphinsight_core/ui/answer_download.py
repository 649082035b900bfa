"""A comparison of answers as one HTML file."""

from graphinsight_core.graphs.summary import headline
from graphinsight_core.ui.answer_html import card_html
from graphinsight_core.ui.comparison_view import Answers
from graphinsight_core.ui.download import Row, download_button
from graphinsight_core.ui.markup import tag
from graphinsight_core.ui.network import Emphasis, can_draw, network_of
from graphinsight_core.ui.strip import strip_of


def comparison_download(answers: Answers) -> None:
    if not answers.trials:
        return
    first = answers.trials[0]
    graph, question = first.graph, first.question

    def rows() -> list[Row]:
        emphasis = Emphasis(question.evidence, question.query.nodes)
        layouts = {trial.layout.method.label: trial.layout for trial in answers.trials}
        return [
            [
                tag(
                    "div",
                    "quiet text",
                    f"{graph.name}: {headline(graph)}. {first.layout.settings}.",
                )
            ],
            [card_html(trial, answers.recorded) for trial in answers.trials],
            [strip_of(layouts, question.evidence, "Evidence")],
            [
                network_of(graph, first.layout.settings.measure, emphasis, "420px")
                if can_draw(graph)
                else None
            ],
        ]

    download_button(question.text, rows, key="download_answers")
