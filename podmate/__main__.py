from podmate.cli import main

main()
