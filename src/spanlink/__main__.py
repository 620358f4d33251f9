import sys

from spanlink.cli.main import main

sys.exit(main())
