"""The way back: from the notebooks handed in to marks, feedback and a filled gradebook."""

import csv

from pkforecast.reading.table import MAX_BYTES

# A comment may be as long as its file. The limit is the process's, so it is only ever raised.
csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
