"""Taking the tree away: pictures, documents, code and predictions."""
