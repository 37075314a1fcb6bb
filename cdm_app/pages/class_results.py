from functools import partial

import streamlit as st

from cdm_app import fits, routes, show
from cdm_app.panels import class_controls, class_downloads, class_groups, class_questions, class_student, quiz_advice
from cdm_app.state import remember
from cdm_core.analysis.verdicts import CAUTION
from cdm_core.teaching.quiz import check_fitted_quiz
from cdm_core.teaching.view import ClassView


def overview(view: ClassView) -> None:
    class_groups.overview(view)
    headline, *notes = view.notes
    reading = st.expander(f"How the file was read: {show.plain(headline)}", key="how read", on_change="rerun")
    if reading.open:
        with reading:
            st.markdown("\n".join(f"- {show.plain(note)}" for note in notes))
            show.grid(view.answer_table(), decimals=0, height=300)
            st.page_link(routes.DATA, label="Correct this on the Data page", icon=":material/edit:")


def next_quiz(view: ClassView) -> None:
    quiz_advice.panel(remember("fitted quiz check", view.results, lambda: check_fitted_quiz(view.results)))


class_questions.adopt_refit()
results = fits.current(with_settings=False)
if not results.fit.spec.is_diagnostic:
    st.info(
        "These results sort people into hidden classes. To see skills and groups, name the skills on the Data page."
    )
    st.page_link(routes.RESULTS, label="See the hidden classes", icon=":material/arrow_forward:")
    st.stop()
class_questions.offer_to_undo(results)
if not results.converged:
    st.warning(
        "These answers did not settle on one reliable result, so there are no verdicts. "
        "Check the keys and the skills of each question, or try fewer skills."
    )
    st.page_link(routes.RESULTS, label="See what went wrong", icon=":material/arrow_forward:")
    class_questions.panel(results)
    st.stop()

shown = class_controls.view_of(results)
with st.container():
    st.info(show.plain(shown.lead), icon=":material/flag:")
    class_questions.warn_of_keys(results)
panels = {
    "Overview": overview,
    "Groups": class_groups.groups,
    "Everyone": class_groups.everyone,
    "One student": class_student.panel,
    "Ask next": class_groups.one_more_question,
    "Questions": lambda view: class_questions.panel(view.results),
    "Improve the quiz": next_quiz,
    "Download": class_downloads.panel,
}
show.lazy_tabs("class results", {name: partial(panel, shown) for name, panel in panels.items()})
st.caption(CAUTION)
st.page_link(routes.RESULTS, label="For researchers: the model behind these results", icon=":material/scatter_plot:")
class_controls.close_calls(shown)
