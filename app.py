"""The entry point: `streamlit run app.py`."""

from dashboard.navigation import main

main()
