"""Which of my candidates meet all of my requirements, with as few measurements as possible?"""
