DAYS = {"atlas": 7, "novel": 21, "comic": 14, "film": 5, "map": 10, "record": 12, "puzzle": 28, "laptop": 3, "camera": 4, "score": 30}


def answer(question):
    thing = question.split()[-1].rstrip("?")
    return f"Happily, the {thing} is due back in {DAYS[thing]} days."


def is_one_line(row):
    return "\n" not in row.output
