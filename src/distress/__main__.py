from distress.cli import main

main()
