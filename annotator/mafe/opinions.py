def disagreement(snapshot):
    return None
