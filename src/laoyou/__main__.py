from laoyou.cli.main import app

app(prog_name="laoyou")
