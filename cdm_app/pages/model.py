import streamlit as st

from cdm_app import fits, routes, show
from cdm_app.panels import model_form, prior_form
from cdm_app.state import kept, require_dataset
from cdm_core.choices import METHODS

dataset = require_dataset()
st.caption(show.plain(dataset))
spec = model_form.panel(dataset)
action = st.container(border=True)

st.subheader("Priors", anchor=False)
spec = spec.changed(prior=prior_form.panel(dataset, spec))

with action.container(horizontal=True, vertical_alignment="bottom"):
    method = kept(
        st.selectbox, "Method", "method", "auto", list(METHODS), format_func=lambda name: METHODS[name].label, width=220
    )
    seed = kept(st.number_input, "Random seed", "seed", 1, 0, width=140)
    if st.button("Fit the model", type="primary", icon=":material/play_arrow:"):
        fits.start(dataset, spec, method, seed, then=routes.RESULTS)
# On its own line, so that the sliders stay put when it grows.
action.caption(show.plain(f"{spec.describe_model()}, {spec.describe_prior()}"))

if not spec.is_diagnostic and not spec.groups:
    model_form.how_many_classes(
        dataset,
        spec.model,
        spec.prior.changed(concentration=1) if isinstance(spec.prior.concentration, tuple) else spec.prior,
        seed,
    )
