def shift_length(start, end):
    start_h, start_m = start.split(":")
    end_h, end_m = end.split(":")
    minutes = int(end_h) * 60 + int(end_m) - int(start_h) * 60 - int(start_m)
    if minutes < 0:
        minutes += 24 * 60
    return f"{minutes // 60}h{minutes % 60:02d}"
