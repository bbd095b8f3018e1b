"""The answers to questions that a config marks with `share: true`. No others leave a session."""

import pandas as pd

from amodal.analysis.cohort import Cohort
from amodal.experiment.personal import Personal


def shared_answers(cohort: Cohort) -> tuple[pd.DataFrame, dict[str, str]]:
    """One row a participant, from their first session that has an answer; and each question."""
    rows: dict[str, dict[str, object]] = {member.participant: {} for member in cohort.members}
    asked: dict[str, str] = {}
    for member in cohort.members:
        questions = {q.name: q.ask for q in member.session.config.questions if q.share}
        asked |= questions
        if questions and (personal := Personal.read(member.session.folder)):
            given = {k: v for k, v in personal.answers.items() if k in questions and v is not None}
            rows[member.participant] = given | rows[member.participant]
    return pd.DataFrame(
        rows.values(), pd.Index(rows, name="participant"), list(asked), object
    ), asked
