"""Run one of the app's two commands, `annotator` or `streamlit`, with Streamlit's look-ups of this machine stubbed."""

import sys
from importlib import import_module

from sitecustomize import refuse
from streamlit import net_util

if __name__ == "__main__":
    net_util.get_external_ip = net_util.get_internal_ip = lambda: refuse("Streamlit's look-up of this machine")
    import_module({"annotator": "annotator.cli", "streamlit": "streamlit.web.cli"}[sys.argv.pop(1)]).main()
