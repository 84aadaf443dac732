"""From scores and labels to thresholds, a rule and an honest estimate of its errors."""
