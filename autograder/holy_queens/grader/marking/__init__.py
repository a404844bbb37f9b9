"""After judging: finding each mistake, mending it where an edit can, and charging it once."""
