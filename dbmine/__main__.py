from dbmine.cli.main import main

raise SystemExit(main())
