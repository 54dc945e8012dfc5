ObjectView[] views
