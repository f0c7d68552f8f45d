from cunning.cli.app import main

main()
