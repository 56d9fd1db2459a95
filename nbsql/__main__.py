"""`python -m nbsql`."""

from nbsql.cli import main

main(prog_name="nbsql")
