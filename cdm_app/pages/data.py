import os

import streamlit as st

from cdm_app import fits, routes, show
from cdm_app.panels import prior_beliefs, simulation, upload
from cdm_app.state import kept, offer_dataset, remember, use_dataset, workspace
from cdm_core import limits
from cdm_core.access import CODE_SETTING
from cdm_core.choices import QUESTION_FORMATS, suggested_structure
from cdm_core.datasets import SAMPLES, Dataset, load_sample
from cdm_core.models.priors import Prior, expecting_guesses
from cdm_core.models.spec import ModelSpec
from cdm_core.reports.saved import open_saved


def sample() -> None:
    options = {"format_func": lambda name: SAMPLES[name].title, "captions": [about for _, about in SAMPLES.values()]}
    offer_dataset(load_sample(kept(st.radio, "Sample", "sample", "class28", list(SAMPLES), **options)))


def saved_analysis() -> None:
    file = st.file_uploader("A saved analysis (.cdm)", max_upload_size=limits.MAX_UNPACKED_BYTES >> 20)
    if file:
        with st.spinner("Opening the analysis…"):
            results = open_saved(file.name, file.getvalue())
            results.tables()  # worked out here, under the spinner
        show.release_uploads([file])
        fits.keep(results)
        offer_dataset(results.dataset)
        st.switch_page(routes.CLASS_RESULTS if results.fit.qmatrix else routes.RESULTS)


SOURCES = {"Upload": upload.panel, "Sample": sample, "Simulate": simulation.panel, "Saved analysis": saved_analysis}


def next_step(dataset: Dataset) -> None:
    carried = prior_beliefs.known_beforehand(dataset.responses)
    with st.container(border=True):
        st.markdown(f"**{show.plain(dataset)}**")
        if (offered := workspace().offered) and offered.fingerprint != dataset.fingerprint:
            st.button(
                "Undo the changes made to questions and skills on other pages", on_click=use_dataset, args=(offered,)
            )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if dataset.qmatrix:
                look = {"format_func": QUESTION_FORMATS.get, "index": None, "placeholder": "Mixed, or not sure"}
                options = kept(
                    st.selectbox, "Kind of question", "format", None, list(QUESTION_FORMATS), width=220, **look
                )
                prior = Prior() if options is None else Prior(guess=expecting_guesses(options))
                if carried and kept(st.toggle, "Start from what is known of these questions", "data.carry", True):
                    prior = prior.changed(items=carried)
                spec = ModelSpec(structure=suggested_structure(len(dataset.qmatrix.skills)), prior=prior)
                if st.button("See who has mastered what", type="primary", icon=":material/play_arrow:"):
                    fits.start(dataset, spec, then=routes.CLASS_RESULTS)
            label = "Choose the model and priors" if dataset.qmatrix else "No skills? Look for hidden classes instead"
            st.page_link(routes.MODEL, label=label, icon=":material/tune:")


def tables(dataset: Dataset) -> None:
    answers = remember("answers table", dataset.responses, dataset.responses.to_frame)
    panels = {"Answers as read": lambda: show.table(answers, "responses", height=300)}
    if qmatrix := dataset.qmatrix:
        panels["Skills of each question"] = lambda: show.table(qmatrix.to_frame(), "skills_of_questions", height=300)
    show.lazy_tabs("preview", panels)


with st.container(horizontal=True, vertical_alignment="center"):
    place = "this dashboard's server" if os.environ.get(CODE_SETTING) else "this computer"
    st.write(f"Upload quiz results and see what to reteach, and to whom. Your data stay on {place}.")
    if st.button("Try it with a sample class", icon=":material/bolt:"):
        for key, value in (("source", "Sample"), ("sample", "class28")):
            st.session_state[key] = workspace().values[key] = value
        offer_dataset(load_sample("class28"))
        use_dataset(load_sample("class28"))
        fits.start(load_sample("class28"), ModelSpec(), then=routes.CLASS_RESULTS)

source = kept(
    st.segmented_control, "Data from", "source", "Upload", list(SOURCES), required=True, label_visibility="collapsed"
)
SOURCES[source]()
if loaded := workspace().dataset:
    next_step(loaded)
    tables(loaded)
