"""What annotation tools, corpus tools and spreadsheets write."""
