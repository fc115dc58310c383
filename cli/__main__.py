from enose.cli.main import main

main()
