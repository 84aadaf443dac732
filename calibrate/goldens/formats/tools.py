def adapt(source):
    return source


def adapt_document(name, document):
    return None
