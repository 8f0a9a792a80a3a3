def run(app):
    app()
