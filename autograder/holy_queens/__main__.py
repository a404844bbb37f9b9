from holy_queens.cli import main

if __name__ == "__main__":
    main()
