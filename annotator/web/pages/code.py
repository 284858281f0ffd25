"""The coding screen."""

from annotator.web.coding import coding_screen
from annotator.web.visit import Visit


def show(visit: Visit) -> None:
    if visit.opened.study.status().faces:
        coding_screen(visit.opened, visit.library.profile.coder)
        return
    visit.heading("Code")
    visit.invite("This study has no faces to code yet.", "Add media", "media")
