"""What any part may need of the process and its machine: files, threads and late imports."""
