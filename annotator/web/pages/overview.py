def show(visit):
    visit.heading()
