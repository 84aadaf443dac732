"""What it takes to read other languages than English. Their libraries load only for text that needs them."""
