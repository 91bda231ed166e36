from gardener.cli import main

main()
