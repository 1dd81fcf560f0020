"""The application: it joins the adapters, the store and the classifier."""
