from sitewatch.cli import main

main(prog_name="sitewatch")
