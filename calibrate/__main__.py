from calibrate.cli.app import main

main()
