"""safekit"""
