from feasarm.cli import main

main(prog_name="feasarm")
